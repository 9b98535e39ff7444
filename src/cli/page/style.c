/* The page's style sheet, in pieces because C bounds the length of a string. */
#include "cli/page/page.h"

/* NOLINTBEGIN(bugprone-suspicious-missing-comma) */
const char *const page_style[] = {
    ":root{color-scheme:light dark;--back:#fff;--text:#1c2128;--quiet:#59636e;--rule:#d5dae0;"
    "--panel:#f6f8fa;--link:#0757ba;--good:#17703a;--bad:#b81f2d;--warn:#8a5c00;"
    "--ran:#e3f6e7;--partly:#fdf2c8;--missed:#fde2e1}",
    "@media(prefers-color-scheme:dark){:root{--back:#12161c;--text:#e3e8ee;--quiet:#9ba6b2;"
    "--rule:#343c47;--panel:#1a2028;--link:#79b8ff;--good:#63d186;--bad:#ff8f8a;--warn:#e8bd52;"
    "--ran:#15301f;--partly:#3a3012;--missed:#431d20}}",
    "body{margin:0;background:var(--back);color:var(--text);font:15px/1.45 system-ui,sans-serif}",
    "main{max-width:1080px;margin:auto;padding:20px;overflow-wrap:anywhere}",
    "a{color:var(--link)}p,ul,ol{margin:.4em 0}.quiet{color:var(--quiet)}",
    "code,pre,.listing{font:13px/1.5 ui-monospace,monospace}",
    "h1,h3{margin:0}h1{font-size:28px;color:var(--tone)}h3{font-size:17px;color:var(--bad)}",
    "h1 small{font-weight:400;color:var(--quiet)}h4{margin:.7em 0 .2em}",
    "h2{font-size:20px;margin:1.2em 0 .5em;border-bottom:1px solid var(--rule)}",
    "header{--tone:var(--bad);padding:10px 16px;background:var(--panel);"
    "border-left:6px solid var(--tone)}",
    ".proved{--tone:var(--good)}.unknown{--tone:var(--warn)}",
    "nav{margin-top:10px}nav a{margin-right:14px}",
    "article{border:1px solid var(--rule);border-radius:6px;padding:12px 16px;margin:12px 0}",
    ".note{padding:6px 12px;background:var(--panel);border-left:3px solid var(--quiet)}",
    ".beside{display:flex;flex-wrap:wrap;gap:0 28px}.beside>div{flex:1 1 auto;min-width:0}",
    "pre{margin:0;padding:6px 10px;background:var(--panel);max-height:24em;overflow:auto}",
    "details{margin:10px 0}summary{cursor:pointer;font-weight:600}",
    "table{border-collapse:collapse;width:100%}th{font-weight:400;color:var(--quiet)}",
    "td,th{padding:0 8px;text-align:right;white-space:nowrap;font-variant-numeric:tabular-nums}",
    ".figures{font-size:14px}.figures tr{border-bottom:1px solid var(--rule)}",
    ".figures tr>:first-child{padding:3px 0;text-align:left;white-space:normal}",
    ".bar{display:inline-block;width:70px;height:8px;margin-left:8px;background:var(--rule)}",
    ".bar span{display:block;height:100%;background:var(--good)}",
    ".totals{display:flex;flex-wrap:wrap;gap:12px}.totals b{font-size:22px}",
    ".totals div{flex:1 1 180px;padding:8px 14px;background:var(--panel);border-radius:6px}",
    ".chart{width:100%;margin-top:14px}text{fill:var(--quiet);font-size:11px}",
    "path{fill:none;stroke-width:2}.grid{stroke:var(--rule);stroke-width:1}",
    ".lines{stroke:var(--good)}.branches{stroke:var(--link);stroke-dasharray:7 3}",
    ".instructions{stroke:var(--warn);stroke-dasharray:2 3}",
    ".legend{font-size:14px}.legend span{display:inline-block;padding:1px 8px}",
    ".listing{margin:8px 0;overflow-x:auto;border:1px solid var(--rule);tab-size:4}",
    ".listing td{color:var(--quiet);vertical-align:top}",
    ".listing td:last-child{width:100%;text-align:left;white-space:pre-wrap;color:var(--text);"
    "border-left:1px solid var(--rule)}",
    ".ran{background:var(--ran)}.partly{background:var(--partly)}.missed{background:var(--missed)}",
    ".faulty{outline:2px solid var(--bad);outline-offset:-2px}",
    ".flag{font-weight:700;color:var(--bad);white-space:nowrap}",
    "tr:target{outline:2px solid var(--link);outline-offset:-2px;scroll-margin-top:30vh}",
    NULL};
/* NOLINTEND(bugprone-suspicious-missing-comma) */
