"""Opens reports in Chromium at two widths. Usage: check.py PERCH_PAGE NAMES_PAGE [PAGE ...]"""

import os
import shutil
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

NAMES = ["<script>", "a&b", "$ per m_2 $", "면적"]
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]

# Text that leaves its figure, or lies on other text.
COLLISIONS = """() => [...document.querySelectorAll('figure > svg')].flatMap(svg => {
    const frame = svg.getBoundingClientRect();
    const texts = [...svg.querySelectorAll('text')].filter(t => t.textContent).map(t => [t.textContent, t.getBoundingClientRect()]);
    const meet = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1 && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 4;
    return texts.flatMap(([text, box], i) => [
        ...(box.left < frame.left - 1 || box.right > frame.right + 1 || box.top < frame.top - 1 || box.bottom > frame.bottom + 1 ? [`${text} is clipped`] : []),
        ...texts.slice(0, i).filter(([, other]) => meet(box, other)).map(([other]) => `${text} lies on ${other}`),
    ]).map(fault => `${svg.getAttribute('aria-label')}: ${fault}`);
})"""


def check_perch(page):
    findings = page.locator(".finding")
    kinds = findings.evaluate_all("all => all.map(own => own.dataset.kind)")
    assert kinds[:2] == ["NonLinearity", "Heteroscedasticity"], kinds
    assert page.locator(".finding figure > svg").count() == len(kinds)
    assert "length" in findings.first.locator("svg text").all_text_contents()
    assert page.locator("figure").count() >= 8 and "Measured remedies" in page.locator("h2").all_text_contents()
    assert page.locator(".verdict").bounding_box()["y"] < findings.first.bounding_box()["y"]


def check_names(page):
    for name in NAMES:
        assert name in page.locator("svg text").all_text_contents() and name in page.locator("td").all_text_contents(), name


def main():
    faults = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET, chromium_sandbox=os.geteuid() != 0)
        for position, path in enumerate(sys.argv[1:]):
            for width in (1280, 390):
                page, url, requests = browser.new_page(viewport={"width": width, "height": 900}), Path(path).resolve().as_uri(), []
                page.on("request", lambda request: requests.append(request.url))
                page.on("console", lambda message: faults.append(f"{path}: {message.text}"))
                page.goto(url)
                assert requests == [url] and page.locator("script").count() == 0, requests
                assert page.evaluate("document.documentElement.scrollWidth") <= width, path
                assert "NaN" not in page.content(), path
                faults += [f"{path} at {width}: {fault}" for fault in page.evaluate(COLLISIONS)]
                for check in [check_perch, check_names][position : position + 1]:
                    check(page)
                page.close()
    assert not faults, "\n".join(faults)


if __name__ == "__main__":
    main()
