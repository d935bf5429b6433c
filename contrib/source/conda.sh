# shellcheck shell=sh
# Sourced after contrib/lib.sh. Installs packages of conda-forge.

# conda_create <folder> [<option>...] <package>...
conda_create () {
	conda=$(command -v micromamba || command -v mamba || command -v conda) ||
	die "this comes from conda-forge; put micromamba, mamba or conda on your PATH"
	"$conda" create -y -q --override-channels -c conda-forge -p "$@"
}
