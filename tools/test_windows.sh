#!/usr/bin/env bash
# Run the tests and the demonstration on Windows builds of Python and every library, under Wine on Debian.
# Arguments go to pytest. All that is set up is kept in MCMO_WINDOWS_FOLDER, by default build/windows.
set -euo pipefail
cd "$(dirname "$0")/.."

folder=$(realpath --canonicalize-missing "${MCMO_WINDOWS_FOLDER:-build/windows}")
python=$folder/python
site=$python/Lib/site-packages
user_folder="$folder/José 肾"

unset PYTHONDONTWRITEBYTECODE  # or each child process would compile every library again
export LC_ALL=C.UTF-8  # Wine keeps file names in this encoding; its programs still get code page 1252
export WINEPREFIX=$folder/wine WINEDEBUG=-all
# No installer or debugger may open a window. The C and C++ runtimes are Microsoft's own, which come with
# Python: with Wine's, ITK cannot open a name that is not ASCII, and crashes on a damaged file.
export WINEDLLOVERRIDES="mscoree,mshtml,winedbg.exe=;ucrtbase,concrt140,msvcp140,vcruntime140,vcruntime140_1=n,b"
export WINEPATH=Z:$site/cmake/data/bin
export WINEQT_QPA_FONTDIR=Z:/usr/share/fonts/truetype/dejavu  # Wine passes it on without the prefix

install_wine() {
    local packages=(wine wine64 gcc-mingw-w64-x86-64-win32 fonts-dejavu-core xvfb xauth libgl1 libgl1-mesa-dri)
    local as_root
    if ! dpkg --status "${packages[@]}" >/dev/null 2>&1; then
        as_root=$([ "$(id -u)" = 0 ] || echo sudo)
        $as_root apt-get update -qq
        $as_root apt-get install -y -qq --no-install-recommends "${packages[@]}"
    fi
    if [ ! -d "$WINEPREFIX" ]; then
        wine winecfg -v win10
        x86_64-w64-mingw32-gcc -shared Testing/windows/bcryptprimitives.c \
            -o "$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll"
        # Temporary files, and so every test's, are in a folder whose name is not ASCII.
        wine reg add 'HKCU\Environment' /f /v TEMP /d "Z:$user_folder/temporary"
    fi
}

install_python() {
    CONDA_OVERRIDE_WIN=10 micromamba create --quiet --yes --prefix "$python" --platform win-64 \
        --override-channels --channel conda-forge python=3.12
}

# pyradiomics has no wheel. With its metadata in place, uv installs what it needs and leaves it alone.
unpack_pyradiomics() {
    "$folder/tools/bin/pip" download --quiet --no-deps --no-binary pyradiomics-bhklab \
        --constraint constraints.txt --dest "$folder/source" pyradiomics-bhklab
    tar --extract --file "$folder"/source/*.tar.gz --directory "$folder/source" --strip-components 1
    local metadata=$site/$(basename "$folder"/source/*.tar.gz .tar.gz).dist-info
    install -D "$folder/source/PKG-INFO" "$metadata/METADATA"
    cp -r "$folder/source/radiomics" "$site"
}

compile_pyradiomics() {
    for module in cmatrices cshape; do
        x86_64-w64-mingw32-gcc -shared -O2 -I "$python/include" -I "$site/numpy/_core/include" \
            "$site"/radiomics/src/{_,}$module.c -L "$python/libs" -lpython312 -o "$site/radiomics/_$module.pyd"
    done
    (cd "$site" && find radiomics pyradiomics*.dist-info -type f -printf '%p,,\n' > "$(echo pyradiomics*.dist-info)/RECORD")
}

# pip would choose dependencies by this system's markers; uv can take Windows'.
install_libraries() {
    "${PYTHON:-python3}" -m venv "$folder/tools"
    "$folder/tools/bin/pip" install --quiet uv
    [ -d "$site/radiomics" ] || unpack_pyradiomics
    "$folder/tools/bin/uv" pip install --quiet --python "$folder/tools/bin/python" --target "$site" \
        --python-platform windows --python-version 3.12 \
        --requirements pyproject.toml --extra test --constraints constraints.txt cmake
    compile_pyradiomics
}

# Python under Wine cannot start with a file as its output, so it gets a pipe. The slice view needs a screen.
windows_python() {
    xvfb-run --auto-servernum wine "$python/python.exe" "$@" </dev/null 2>&1 | cat
}

if [ ! -f "$python/python.exe" ] && ! command -v micromamba >/dev/null; then
    echo "micromamba is needed, to fetch Python for Windows. Install it, and try again." >&2
    exit 1
fi
mkdir -p "$folder"
install_wine
[ -f "$python/python.exe" ] || install_python
if ! cat pyproject.toml constraints.txt | cmp --silent - "$folder/installed"; then
    install_libraries
    cat pyproject.toml constraints.txt > "$folder/installed"
fi
cp Testing/windows/sitecustomize.py "$site"
echo "Z:$PWD/MCMORadiogenomics" > "$site/mcmo.pth"

rm -rf "$user_folder"
mkdir -p "$user_folder/temporary"
windows_python -m pytest "$@"
cd "$user_folder"
windows_python -m mcmo demo
