// Debian's packages fill /usr/share/maven-repo, from which Maven works with no network.
import { aptInstall, hasProgram } from '../install.mjs';

aptInstall([
  ...(hasProgram('javac') ? [] : ['default-jdk-headless']),
  ...(hasProgram('mvn') ? [] : ['maven']),
  'junit4',
  'libmaven-compiler-plugin-java',
  'libmaven-resources-plugin-java',
  'libsurefire-java',
]);
