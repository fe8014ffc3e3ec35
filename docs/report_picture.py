"""Draws docs/report.png from the sample, with Chromium from PATH: python docs/report_picture.py"""

import io
import shutil
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

import opinionmill

PAGE, PANEL, GAP, HEIGHT = 980, 440, 2, 1000

report = opinionmill.make_report(Path(opinionmill.__file__).parent / "sample" / "export.csv")
picture = Image.new("RGB", (PAGE + GAP + PANEL, HEIGHT), "#c9c7bf")
with sync_playwright() as playwright:
    page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
    page.set_viewport_size({"width": PAGE, "height": HEIGHT})
    page.set_content(report.html())
    picture.paste(Image.open(io.BytesIO(page.screenshot())))
    page.set_viewport_size({"width": PANEL, "height": HEIGHT})
    page.locator("#short button").first.click()
    picture.paste(Image.open(io.BytesIO(page.screenshot())), (PAGE + GAP, 0))
picture.save(Path(__file__).with_name("report.png"), optimize=True)
