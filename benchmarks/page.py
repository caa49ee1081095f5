"""How fast a page opens and answers in headless Chromium. With a second argument, also saves a picture of it.

python benchmarks/page.py novel.html [picture.png]
"""

import argparse
import shutil
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

# Gives the milliseconds until the frame after the action is drawn.
TIMED = """async () => {
    const began = performance.now();
    %s;
    await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    return performance.now() - began;
}"""
ACTIONS = {
    "follow the commonest entity": "document.querySelector('li button').click()",
    "go to its last mention": "document.getElementById('previous').click()",
    "stop following": "document.getElementById('close').click()",
    "jump to the middle": "scrollTo(0, document.body.scrollHeight / 2)",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("page", type=Path)
    parser.add_argument("picture", type=Path, nargs="?")
    arguments = parser.parse_args()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--host-resolver-rules=MAP * ~NOTFOUND"]
        )
        page = browser.new_page(viewport={"width": 1150, "height": 660})
        began = time.perf_counter()
        page.goto(arguments.page.resolve().as_uri())
        page.evaluate(TIMED % "")
        print(f"open: {1000 * (time.perf_counter() - began):.0f} ms")
        if arguments.picture:
            page.screenshot(path=arguments.picture)
        for name, action in ACTIONS.items():
            print(f"{name}: {page.evaluate(TIMED % action):.0f} ms")
            page.wait_for_timeout(500)
        print(f"{page.locator('mark').count():,} mentions, {arguments.page.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
