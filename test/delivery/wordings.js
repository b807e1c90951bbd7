// What may follow "@ratchet" where there is work to decide on, by how it must be read.

/** One comment to a line, with ⏎ for a line's end within it. */
const lines = (text) =>
  text
    .trim()
    .split('\n')
    .map((line) => line.replaceAll('⏎', '\n'));

const QUOTE = '⏎⏎On Sat, 2 Jan 2027 at 10:12, Ratchet <bot@example.com> wrote:⏎> Is it right? If not, reject it.⏎>';

export const WORDINGS = {
  accept: lines(`
accept
Accept.
ACCEPTED
/approve
**accept**
\`accept\`
please accept
accept please
accept this change
I approve
approved, thanks
accept 👍
accept 👍🏽
lgtm👍
LGTM ✅ 🎉
lgtm :+1:
lgtm :)
👍 lgtm
thanks, lgtm
lgtm, thanks!
lgtm - ship it 🚀
lgtm nice work
lgtm (thank you very much)
accept looks good
accept: looks good to me
accept, it works now
accept, keep it
accept the design and go ahead
approve⏎⏎Great job, thanks!
accept, danke!
lgtm, merci beaucoup
approved, muchas gracias
lgtm, спасибо
lgtm，谢谢！
LGTM ありがとうございます
accept <!-- a template's note -->
accept⏎⏎Sent from my iPhone
accept⏎⏎Thanks,⏎Ann
accept⏎⏎-- ⏎Ann Lee⏎Head of Platform, Example Ltd⏎ann@example.com | +44 20 7946 0000
accept${QUOTE}
lgtm⏎⏎Sent from my iPad${QUOTE}
lgtm${QUOTE}⏎⏎-- ⏎Ann Lee
accept⏎⏎Am 02.01.2027 um 10:12 schrieb Ratchet <⏎***@***.***>:⏎⏎> Fertig.
`),
  reject: lines(`
reject
Rejected.
reject 👎
reject this change
please reject it
reject: empty names too
reject: it works, but the colour is wrong
reject: when I save, the page goes blank
reject: it crashes if the name is empty
reject: the page is blank. Did you try it?
reject: /export?filter=a is empty
reject: die Seite ist leer
reject：页面是空白的
reject. Reason: why is the page blank?
reject, wrong colour
reject — this broke the header
reject⏎wrong colour
reject⏎\`\`\`⏎if (rows?.length) wait()⏎\`\`\`
reject⏎> Is it right?
reject (wrong colour)
reject because of the colour
reject it breaks the export too
reject the export is empty when a filter is on
reject login doesn’t work
reject not what I asked for
reject still broken
reject${QUOTE}
`),
  implement: lines(`
reject empty names too
reject names that are empty
reject a request when its token is old
reject -1 as well
reject.js is slow
reject() is never called
accept \`null\` too
accept .csv files too
Accept-Encoding is ignored
retry failed uploads
do not accept empty names
go ahead
yes
the CSV one, thanks
wait for the lock before writing
akzeptiere auch Umlaute
`),
  unclear: lines(`
lgtm, wait for Bob
lgtm wait for Bob
lgtm, but rename it
lgtm⏎⏎Do not merge before Monday.
lgtm (not tested)
lgtm modulo the typo
lgtm, pending QA
lgtm, I think
lgtm so far
lgtm-ish
lgtm?
lgtm?!
lgtm, right?
lgtm...
lgtm…
lgtm 🤔
lgtm 👎
lgtm :thinking:
lgtm /s
lgtm, @bob please confirm
lgtm, aber erst nach dem Release
lgtm, mais attends Bob
lgtm, pero espera a Bob
lgtm, но подожди Боба
lgtm，等一下
LGTM ただし明日
Accept: header is missing
Accept: application/json
accept header is missing
accept élèves
accept?
accept？
can you accept this?
accept if Bob agrees too
accept once Bob who owns it agrees
accept: after the release
accept. Not yet, though
accept or reject
accept \`this\`
accept ~~it~~
accept "thanks"
accept #12
accept⏎⏎> only after Bob signs off
accept⏎⏎Bob wrote:⏎> not before Monday
accept⏎\`\`\`⏎2 tests fail⏎\`\`\`
accept⏎- [ ] security review
accept⏎⏎-- ⏎Ann⏎PS: Wait for Bob
accept⏎⏎Thanks,⏎but not today
accept⏎⏎Sent from my phone so I could not check
accept⏎wait for Bob${QUOTE}
accept${QUOTE}⏎Only the first part.
approved in principle
approved by mistake
not approved
don't accept this yet
~~accept~~
\`\`\`⏎accept⏎\`\`\`
reject?
reject??
reject? I am not sure
reject this?
reject...
reject 🤔
reject, maybe
reject - or should we keep it?
reject, unless Bob needs it
reject: only if Bob agrees
reject: should we?
reject, if it is slow
reject. Wait, let me check first
reject it tomorrow
reject, after the demo
reject, falls Bob zustimmt
reject, si Bob est d’accord
reject, если Боб согласен
reject duplicates
reject wrong colour
reject wrong colour and wrong size
reject the page goes blank when I save
reject blank page with Firefox
reject the button that I asked for vanished
reject use blue instead
reject files it cannot parse
reject values the user has not set
reject not-null violations
reject still images
reject since=0 queries
reject (with 400) empty names (see the spec)
\`reject\` is called twice
reject it if it is empty
reject "is not" queries
rejected uploads are not logged
retry?
I reject this
revert it
do not merge
wait
looks good
thanks!
👍
`),
};
