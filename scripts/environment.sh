# Sourced by the scripts beside it, with $root set to the checkout.

# Packages are installed uncompiled. With this set, as in many containers, every start would compile them again.
unset PYTHONDONTWRITEBYTECODE

# prepare [EXTRA]: make sure that $root/.venv holds Trodden and that extra.
prepare() {
    python=$(find_python) || {
        echo "trodden: Python 3.11 or later was not found. Install it, or set PYTHON to its path." >&2
        exit 1
    }
    "$python" "$root/scripts/environment.py" "$@"
}

# The best first: a tested version that can make an environment with pip in it.
find_python() {
    if [ -n "${PYTHON:-}" ]; then
        set -- "$PYTHON"
    else
        set -- python3 python3.13 python3.12 python3.11 python3.14 python3.15 python \
            "${PYENV_ROOT:-${HOME:-}/.pyenv}"/versions/3.*/bin/python3 /usr/bin/python3
    fi
    for check in 'import ensurepip; assert (3, 11) <= v < (3, 14)' 'import ensurepip; assert v >= (3, 11)' \
        'assert v >= (3, 11)'; do
        for candidate in "$@"; do
            if "$candidate" -E -c "from sys import version_info as v; $check" >/dev/null 2>&1; then
                printf '%s\n' "$candidate"
                return 0
            fi
        done
    done
    return 1
}
