#!/usr/bin/env bash
# Installs the last commit in three ways, and uses each installation outside the checkout.
#   tests/packaging/run.sh OLDEST_PYTHON NEWEST_PYTHON [wheel] [sdist] [git]
set -euo pipefail
oldest=$1 newest=$2 ways=${*:3}
checkout=$(cd "$(dirname "$0")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
clone=$scratch/clone
git clone --quiet "$checkout" "$clone"
cp -r "$clone/docs/examples" "$scratch/user"
cp "$clone/tests/packaging/typed_user.py" "$scratch/user"
cd "$scratch/user"

new_environment() {
    echo "== $1, $("$2" --version)"
    "$2" -m venv "$scratch/$1"
    bin=$scratch/$1/bin
}
add() { "$bin/pip" install --quiet --no-compile "$@"; }

# Runs qoracle, which must end with this status and print these words.
expect() {
    local status=0 output
    output=$("$bin/qoracle" "${@:3}" 2>&1) || status=$?
    if [[ $status != "$1" || $output != *"$2"* || $output == *Warning* ]]; then
        printf 'qoracle %s: status %s\n%s\n' "${*:3}" "$status" "$output"
        exit 1
    fi
}

use_without_extras() {
    expect 0 right check correct_loop.py:train
    expect 1 truncation-as-terminal check faulty_loop.py:train
    expect 1 wrong-state check "$clone/tests/packaging/script.py"
    expect 0 99/10 solve example:two-state --gamma 0.9
    expect 0 error_bound solve gym:FrozenLake8x8-v1 --gamma 0.9 --tolerance 1e-6 --json
    expect 0 '"policy_optimal": true' learn example:corridor --gamma 0.9 --json
    expect 2 "needs the 'plot' extra" learn example:corridor --gamma 0.9 --plot curve.png
    expect 0 truncation-as-terminal vectors
    expect 0 proved prove
    add mypy pytest
    "$bin/mypy" --strict typed_user.py
    "$bin/python" typed_user.py
}

copy_tests() {
    rm -rf "$scratch/testing" && mkdir -p "$scratch/testing/main"
    cp -r "$clone"/{tests,docs,pyproject.toml} "$scratch/testing/main"
    if [[ -d $checkout/../shared ]]; then cp -r "$checkout/../shared" "$scratch/testing"; fi
}

run_tests() (
    cd "$scratch/testing/main"
    "$bin/python" -m pytest --quiet --tb=short \
        tests/{spec,cli,planning,learning,grading,formats} tests/oracle/test_corpus.py "$@"
)

new_environment build "$oldest"
add build
# The wheel is built from the sdist, so a file that the sdist lacks is missed by both.
"$bin/python" -m build --outdir "$scratch/dist" "$clone" >/dev/null

for way in ${ways:-wheel sdist git}; do
    case $way in
    wheel)
        new_environment wheel "$newest"
        add "$scratch"/dist/*.whl
        use_without_extras
        add pandas matplotlib
        copy_tests
        # Recording rewrites syntax trees, which differ most between Pythons.
        run_tests tests/scripts
        ;;
    sdist)
        new_environment sdist-with-lowest-versions "$oldest"
        grep -oE '[a-z0-9-]+>=[0-9.]+' "$clone/pyproject.toml" | sed 's/>=/==/' >"$scratch/lowest"
        add --constraint "$scratch/lowest" "$scratch"/dist/*.tar.gz
        use_without_extras
        add --constraint "$scratch/lowest" pandas numba matplotlib pytest
        copy_tests
        # Gymnasium 0.29 has older ids, and lacks what these few tests are about.
        grep -rlZE 'Taxi-v4|CliffWalking-v1' "$scratch/testing" |
            xargs -0 sed -i 's/Taxi-v4/Taxi-v3/g; s/CliffWalking-v1/CliffWalking-v0/g'
        run_tests -p tests.packaging.old_click \
            -k "not (retired or gym:Taxi-v3-use or not_its_model or vector_same_step)"
        ;;
    git)
        new_environment git "$oldest"
        add "git+file://$clone"
        use_without_extras
        ;;
    *) echo "no such way: $way" && exit 2 ;;
    esac
done
echo "Each installation works."
