/** The colours and the rules for charts, which a chart needs in a file of its own too. */
export const CHART_STYLE = `
:root { color-scheme: light dark; --page: #f7f4ee; --card: #fffefb; --ink: #26221c; --soft: #6b6355; --rule: #e5dfd2;
  --main: #1c6b72; --second: #c27a1a; --wash: #f3ede0; --paper: #85530c; --faint: #8f8777; --alarm: #b3261e }
@media (prefers-color-scheme: dark) {
  :root { --page: #161513; --card: #201e1b; --ink: #ece7dc; --soft: #a79f90; --rule: #38342e;
    --main: #62bcc3; --second: #e0a552; --wash: #2c2923; --paper: #e0b776; --faint: #8d8678; --alarm: #f2938c }
}
.chart { background: var(--card); color: var(--soft); font: 11px system-ui, sans-serif }
.chart .title { color: var(--ink); font-size: 13px; font-weight: 600 }
.chart .main { color: var(--main) }
.chart .second { color: var(--second) }
.chart .faint { color: var(--faint) }
.chart .ink { color: var(--ink) }
`;

export const PAGE_STYLE = `
* { box-sizing: border-box; margin: 0 }
#verdicts > p { margin-bottom: 8px }
body { max-width: 1160px; margin: auto; padding: 32px 20px 64px; background: var(--page); color: var(--ink);
  font: 15px/1.45 system-ui, sans-serif; font-variant-numeric: tabular-nums; overflow-wrap: anywhere }
h1, h2 { font-family: Charter, Georgia, serif; line-height: 1.15 }
h1 { font-size: 40px }
h2 { font-size: 24px }
h3 { font-size: 16px }
h4 { margin-bottom: 6px; font-size: 13px }
ol, ul { padding: 0; list-style: none }
a, summary { color: var(--main) }
summary { cursor: pointer }
small, .note { color: var(--soft); font-size: 13px; font-weight: 400 }
section { display: grid; grid-template-columns: minmax(0, 1fr); gap: 12px; padding-top: 32px; scroll-margin-top: 24px }
.top { display: flex; flex-wrap: wrap; align-items: end; justify-content: space-between; gap: 16px 32px; margin-bottom: 16px }
.brand { color: var(--paper); font-size: 12px; font-weight: 600; letter-spacing: .1em; text-transform: uppercase }
.facts { display: flex; flex-wrap: wrap; gap: 8px 28px; color: var(--soft); font-size: 13px }
.facts b { display: block; color: var(--ink); font-size: 19px }
nav { position: sticky; top: 0; z-index: 2; display: flex; gap: 20px; overflow-x: auto; padding: 10px 0;
  border-bottom: 1px solid var(--rule); background: var(--page); white-space: nowrap }
nav a { font-size: 14px; text-decoration: none }
.card { padding: 14px 18px; border: 1px solid var(--rule); border-radius: 10px; background: var(--card) }
.cards { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(340px, 100%), 1fr)); gap: 12px }
.corpora { grid-template-columns: repeat(auto-fit, minmax(min(320px, 100%), 1fr)) }
.corpus .chart { max-width: 380px }
.single { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(400px, 100%), 1fr)); gap: 12px }
.identity { display: grid; grid-template-columns: auto minmax(0, 1fr); gap: 1px 14px; margin-bottom: 12px; font-size: 13px }
.identity dt { color: var(--soft) }
.identity code { margin-right: 8px }
.failure { margin-bottom: 8px; border-left: 3px solid var(--alarm) }
.failure pre { font-size: 12.5px; white-space: pre-wrap }
.failed, .failure b { color: var(--alarm) }
.single > figure { align-self: start }
figure.card figcaption { margin-top: 6px }
.missing { margin-bottom: 8px; border-left: 3px solid var(--second); font-size: 14px }
.chart { display: block; width: 100%; height: auto }
.chip { padding: 1px 7px; border-radius: 5px; background: var(--wash); color: var(--ink); font-size: 12.5px; display: inline-block }
.bar { display: block; height: 7px; margin-top: 3px; border-radius: 4px; background: var(--wash) }
.bar span { display: block; height: 100%; border-radius: inherit; background: var(--main) }

.funnel { padding-block: 2px }
.step { display: grid; grid-template-columns: 200px 1fr 1fr; gap: 0 24px; padding: 12px 0 }
.step + .step { border-top: 1px solid var(--rule) }
.step .name { grid-row: span 2 }
.step .name small { display: block }
.text .bar span, .time .bar span { background: var(--second) }
.size { display: grid; align-content: space-between }
.removed { grid-column: 2 / -1; display: grid; grid-template-columns: minmax(0, 1fr); gap: 8px; padding-top: 10px; font-size: 13px }
.removed > div > h4 { margin: 0; color: var(--soft); font-weight: 400 }
.removed > div > h4::first-letter { text-transform: uppercase }
.breakdown li { display: grid; grid-template-columns: minmax(0, 1fr) auto 44px 22%; align-items: baseline; gap: 0 10px }
.breakdown li > :nth-child(n + 2) { text-align: right }
.breakdown li > :first-child b { font-weight: 600 }
.quotes { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(280px, 100%), 1fr)); gap: 8px 24px; margin-top: 8px }
.quote { margin-bottom: 10px; padding-left: 10px; border-left: 2px solid var(--rule); overflow: hidden }
.quote figcaption { color: var(--soft) }
.quotes { font-size: 13px }
blockquote { max-height: 13em; overflow: auto; color: var(--ink); white-space: pre-wrap }

.cuts > .note { margin-bottom: 8px }
.cut { border-top: 1px solid var(--rule) }
.cut > summary { padding: 8px 0; font-size: 14px }
.cut > summary span { margin: 0 8px; color: var(--ink) }
.cut .cut { margin-left: 14px }
.evidence { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(280px, 100%), 1fr)); align-items: start; gap: 8px 24px }
.evidence .chart { max-width: 420px }
.outcomes caption { font-size: 13px; font-weight: 600; text-align: left }
.outcomes tr > * { padding-block: 2px; font-weight: 400 }
.outcomes th:first-child { position: static; min-width: 0; padding-left: 6px; background: none; white-space: nowrap }
.outcomes td:last-child { width: 35%; vertical-align: middle }
.outcomes .now { background: var(--wash) }
.outcomes .now > * { font-weight: 700 }

.corpus { display: grid; grid-row: span 5; grid-template-columns: minmax(0, 1fr); grid-template-rows: subgrid }
.ranking li { display: grid; grid-template-columns: minmax(0, 1fr) 44px 30%; align-items: center; gap: 8px; font-size: 13px }
.ranking li > :first-child { overflow: hidden; text-overflow: ellipsis; white-space: nowrap }
.ranking li > :nth-child(2) { color: var(--soft); text-align: right }

.scroll { margin: 8px 0; overflow-x: auto }
table { width: 100%; border-collapse: collapse; font-size: 14px; overflow-wrap: normal }
th, td { padding: 5px 6px; text-align: right; vertical-align: baseline }
td { white-space: nowrap }
td small { display: block; font-size: 10.5px; letter-spacing: -.02em }
th:first-child { position: sticky; left: 0; min-width: 130px; padding-left: 0; background: var(--card); text-align: left }
thead th { color: var(--soft); font-size: 12.5px; vertical-align: bottom }
.ours { border-top: 1px solid var(--rule) }
.word { color: var(--soft) }
.published > * { color: var(--paper); font-size: 13px; font-style: italic; font-weight: 400 }
.tag { font-style: normal; font-weight: 600; white-space: nowrap }
.results footer { display: flex; flex-wrap: wrap; justify-content: space-between; gap: 4px 24px; font-size: 13px }
.results footer a { margin-right: 6px }

.graph > li { position: relative; padding-left: var(--rails) }
.rails { position: absolute; top: 0; left: 0; width: var(--rails); height: 100%; fill: none; stroke: var(--soft); stroke-opacity: .55; stroke-width: 1.3 }
.rails circle { fill: currentColor; stroke: var(--card); stroke-opacity: 1 }
.rails circle.waiting { fill: var(--card); stroke: currentColor }
.cached { color: var(--main) }
.stale, .training, .interrupted { color: var(--paper) }
.waiting { color: var(--soft) }
.line { display: grid; grid-template-columns: minmax(0, 1fr) 120px 110px 76px 110px; gap: 0 12px; min-height: 38px; padding: 8px 0 4px;
  border-top: 1px solid var(--rule); color: var(--ink); font-size: 14px; text-align: right }
.line .name { text-align: left }
.line .bar { height: 3px; margin: 0; background: none; direction: rtl }
.heading { min-height: 0; border: 0; padding-top: 0; color: var(--soft); font-size: 12.5px; font-weight: 600 }
.why { display: block }
summary.line .chip::after { content: " ▸" }
[open] > summary.line .chip::after { content: " ▾" }
details > div.line b { font-weight: 400 }

@media (max-width: 720px) {
  body { padding: 20px 12px 48px }
  .card { padding-inline: 12px }
  .step { grid-template-columns: 1fr 1fr; gap: 2px 14px }
  .step .name, .removed { grid-area: auto / 1 / auto / -1 }
  .step .name small { display: inline }
  nav { flex-wrap: wrap; gap: 2px 14px }
  section { scroll-margin-top: 48px }
  h1 { font-size: 30px }
  .breakdown li { grid-template-columns: minmax(0, 1fr) 44px 30%; margin-top: 3px }
  .breakdown li > :first-child { grid-column: 1 / -1 }
  .breakdown li > :nth-child(2) { color: var(--soft); text-align: left }
  .counts .breakdown li { grid-template-columns: minmax(0, 1fr) auto 44px; margin: 0 }
  .counts .breakdown .bar { display: none }
  .counts .breakdown li > :first-child { grid-column: auto }
  .cut > summary span, .cut > summary small { display: block; margin: 0 }
  .results table, .results tbody { display: block }
  .results thead, .results td:empty { display: none }
  .results tr { display: grid; grid-template-columns: repeat(auto-fill, minmax(72px, 1fr)); gap: 2px 6px; padding: 6px 0 }
  .results tr > * { position: static; padding: 0; text-align: left }
  .results tr > th { grid-column: 1 / -1 }
  .results td { font-size: 13px; white-space: normal; overflow-wrap: anywhere }
  .results td::before { content: attr(data-column); display: block; color: var(--soft); font-size: 11px; font-style: normal }
  .line { grid-template-columns: repeat(3, auto); justify-content: start; font-size: 13px; text-align: left }
  .line .name { grid-column: 1 / -1 }
  .line .rows, .line .bar, .heading { display: none }
}
`;
