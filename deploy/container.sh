#!/bin/sh
# The image's entry point: `compile` as it is built, `health` for its check, or else any bk-explorer command.
set -eu
home=/opt/bk-explorer
python=$home/venv/bin/python

# numba's cache is for one model of processor. Naming a level instead makes it good for every processor
# of that level: x86-64-v3 has AVX2 and FMA, x86-64-v2 has SSE4, and every 64-bit Arm has NEON.
export NUMBA_CPU_FEATURES=""
levels=generic
if [ "$(uname -m)" = x86_64 ]; then levels="x86-64-v3 x86-64-v2"; fi

case "${1:-}" in
compile)
    for level in $levels; do
        NUMBA_CPU_NAME=$level NUMBA_CACHE_DIR=$home/cache/$level $python -m bkapp.server.warm
        ls "$home/cache/$level"/complete-* # fails the build if a page did not compile
    done
    MPLCONFIGDIR=$home/cache/matplotlib $python -c "import matplotlib.font_manager"
    chmod -R a+rX $home/cache
    ;;
health)
    exec $python -S -c "import sys, http.client as http
connection = http.HTTPConnection('127.0.0.1', int(sys.argv[1]), timeout=3)
connection.request('GET', '/health')
sys.exit(connection.getresponse().status != 200)" "${PORT:-${BK_EXPLORER_PORT:-5006}}"
    ;;
*)
    for level in $levels; do # the best that this processor has, or else the last
        if /lib64/ld-linux-x86-64.so.2 --help 2>/dev/null | grep -q "$level (supported"; then break; fi
    done
    # numba and matplotlib insist on folders they can write. /dev/shm is one even under --read-only.
    scratch=$(mktemp -d -p /dev/shm 2>/dev/null || mktemp -d)
    cp -R "$home/cache/$level" $home/cache/matplotlib "$scratch"
    export NUMBA_CPU_NAME="$level" NUMBA_CACHE_DIR="$scratch/$level" MPLCONFIGDIR="$scratch/matplotlib"
    export HOME="$scratch" TMPDIR="$scratch"
    exec $python -m bkapp "$@"
    ;;
esac
