import { render } from 'preact';
import { App } from './app.tsx';
import { applyTheme } from './theme.ts';
import { takeTokenFromAddress } from './token.ts';

takeTokenFromAddress();
applyTheme();
render(<App />, document.body);
