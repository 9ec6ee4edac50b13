#!/usr/bin/env bash
# Installs the last commit as strangers would, and runs it with no network and no checkout.
#
#   scripts/check_installs.sh PYTHON
#
# Needs Linux, uv, git, and the right to run `unshare -rn`. For a shorter run, set
# INSTALLERS=uv, and name some tests in PYTEST_ADDOPTS.
set -euo pipefail
: "${1:?give the Python interpreter to try}"

checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
git clone -q "$checkout" clone
uv build -q --python "$1" --out-dir dist clone
du -h dist/*

echo "Every dependency has a wheel for:"
for platform in {x86_64,aarch64}-{manylinux_2_28,pc-windows-msvc} aarch64-apple-darwin; do
    MACOSX_DEPLOYMENT_TARGET=15.0 uv pip compile -q clone/pyproject.toml --only-binary :all: \
        --python "$1" --python-platform "$platform" >/dev/null
    echo "  $platform"
done

fresh() { rm -rf venv out && "$1" -m venv venv; }
with_pip() { venv/bin/pip install -q --no-compile "$@"; }
with_uv() { uv pip install -q --python venv "$@"; }
offline() { unshare -rn "$@" >log 2>&1 || { cat log && false; }; }

echo "lear demo and lear track find the face after installing:"
for installer in ${INSTALLERS:-pip uv}; do
    for source in dist/*.whl dist/*.tar.gz "git+file://$scratch/clone"; do
        fresh "$1"
        "with_$installer" "$source"
        size=$(du -sh venv | cut -f1)
        offline venv/bin/lear demo -o out
        cp venv/lib/*/site-packages/matplotlib/mpl-data/sample_data/grace_hopper.jpg face.jpg
        for model in default lgbp ferns; do
            offline venv/bin/lear track face.jpg --model "$model" -o "out/$model"
            [[ $(cut -d, -f5 "out/$model/face.csv") == $'success\n1' ]]
        done
        echo "  $installer, ${source##*/}: $size"
    done
done

echo "The sdist builds with no network:"
with_uv hatchling
offline venv/bin/pip wheel --no-deps --no-build-isolation --wheel-dir out dist/*.tar.gz
echo "  yes"

echo "PyInstaller's build of the command finds the face:"
with_uv pyinstaller
venv/bin/pyinstaller -y --log-level ERROR --name lear --distpath frozen venv/bin/lear
offline frozen/lear/lear track face.jpg -o out/frozen --report
[[ $(cut -d, -f5 out/frozen/face.csv) == $'success\n1' ]]
echo "  yes"

echo "The tests, with the oldest versions that pyproject.toml allows:"
fresh "$1"
with_uv --resolution lowest-direct --editable "clone[test]"
cd clone && ../venv/bin/python -m pytest -q
