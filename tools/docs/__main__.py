"""`make docs`."""

from tools.docs.generated import PAGES, regenerated

for page in PAGES:
    page.write_text(regenerated(page.read_text()))
