"""The frame and the style that all pages share."""

from html import escape

from ..messages import Response
from ..state.repository import SandboxRepository

_STYLE = """
:root { color-scheme: light dark; --line: #8885; --tint: #8881 }
body { font: 16px/1.5 system-ui, sans-serif; max-width: 56rem; margin: 2rem auto; padding: 0 1rem }
h1 { font-size: 1.6rem; overflow-wrap: anywhere }
nav, small { opacity: .75 }
article { border: 1px solid var(--line); border-radius: 6px; margin: 1rem 0; padding: 0 1rem;
  overflow-x: auto }
article > header { background: var(--tint); border-bottom: 1px solid var(--line); margin: 0 -1rem;
  padding: .5rem 1rem }
details { margin: 1rem 0 }
pre { background: var(--tint); padding: .75rem; overflow-x: auto }
code { font-size: .875em }
table { border-collapse: collapse; margin: 1rem 0 }
th, td { border: 1px solid var(--line); padding: .3rem .75rem; text-align: left }
li { margin: .25rem 0 }
.tag { border: 1px solid var(--line); border-radius: 1rem; padding: .1rem .6rem; font-size: .85rem;
  white-space: nowrap }
"""


def page(repo: SandboxRepository, title: str, content: str) -> Response:
    """`title` is text, and `content` is HTML."""
    document = f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<link rel="icon" href="data:,">
<title>{escape(title)}</title>
<style>{_STYLE}</style>
<nav>Sandbox GitHub · <a href="{escape(repo.html_url)}">{escape(repo.full_name)}</a></nav>
<main><h1>{escape(title)}</h1>{content}</main>
</html>"""
    headers = {
        "Content-Type": "text/html; charset=utf-8",
        "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:",
    }
    return Response(200, document.encode(errors="replace"), headers)
