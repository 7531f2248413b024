# Sourced by the tests as: . setup.sh SOURCE BUILD PYTHON
# Installs outside the checkout, moves the prefix, and enters a copy of the
# sample project. The build's own programs are taken off the PATH.
root=$1 python=$3
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
prefix="$work/moved prefix"
cmake --install "$2" --prefix "$work/prefix" >/dev/null
mv "$work/prefix" "$prefix"
PATH=$prefix/bin:${PATH#"$2/bin:"}
export XDG_CACHE_HOME=$work/cache
cp -r "$root/test/package/Inputs/project" "$work/my project"
cd "$work/my project"
git init -q

# Prints an example of the manual, for the LLVM under test.
example() {
  local llvm
  llvm=$(llvm-config --version)
  "$python" "$root/test/package/Inputs/example.py" "$root/docs/$1" "${@:2}" |
    sed "s/clang-tidy-22/clang-tidy-${llvm%%.*}/"
}
