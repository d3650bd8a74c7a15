"""results/report.html: one page with no scripts, drawn with CSS and inline SVG."""

from pathlib import Path

TEMPLATES = Path(__file__).parent / "templates"
