"""The package as a user gets it: built from a clean copy, and run outside the checkout."""

import gzip
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path
from urllib.request import urlopen

from support import ROOT


def run_checked(*command, **options):
    return subprocess.check_output(list(map(str, command)), text=True, **options)


def test_sdist_of_clean_checkout_installs_and_serves(tmp_path):
    # A git URL builds from the whole checkout, so whatever the sdist can build, it can too.
    checkout, environment = tmp_path / "checkout", tmp_path / "env"
    names = run_checked("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in names.splitlines():
        if (ROOT / name).is_file():
            (checkout / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, checkout / name)
    run_checked(sys.executable, "-m", "hatchling", "build", "-t", "sdist", cwd=checkout)
    (sdist,) = checkout.glob("dist/*.tar.gz")
    assert sdist.stat().st_size < 2_000_000
    run_checked(sys.executable, "-m", "venv", "--without-pip", environment)
    options = ("--quiet", "--no-compile", sdist)
    run_checked(sys.executable, "-m", "pip", "--python", environment, "install", *options)
    assert list(environment.glob("**/schedlab/site/assets/numpy-*"))

    scripts = Path(sysconfig.get_path("scripts", "venv", {"base": environment}))
    command = [scripts / "schedlab", "serve", "--port", "0", "--no-open"]
    # An empty PATH shows that serving needs no Node.
    with subprocess.Popen(
        command, cwd=tmp_path, env={"PATH": ""}, text=True, stdout=subprocess.PIPE
    ) as server:
        try:
            url = re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline())[0]
            worker = re.search(r"assets/worker-[\w-]+\.js", urlopen(url).read().decode())[0]
            wasm = re.search(r"pyodide\.wasm-[\w-]+\.bin", urlopen(url + worker).read().decode())
            assert gzip.decompress(urlopen(f"{url}assets/{wasm[0]}").read())[:4] == b"\0asm"
        finally:
            server.terminate()
