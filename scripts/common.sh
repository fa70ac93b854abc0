# shellcheck shell=bash disable=SC2034
# Shared by the scripts, which then run from the top of the checkout.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Installs the Debian or Ubuntu packages that are missing. PACKAGE:COMMAND is also satisfied by any
# COMMAND on the path.
need_packages() {
  local entry missing=() as_root=()
  for entry in "$@"; do
    if [[ $entry == *:* ]] && command -v "${entry#*:}" >/dev/null; then continue; fi
    if dpkg-query -W -f='${Status}' "${entry%:*}" 2>/dev/null | grep -q 'ok installed'; then continue; fi
    missing+=("${entry%:*}")
  done
  ((${#missing[@]})) || return 0
  if ! command -v apt-get >/dev/null; then
    echo "There is no apt-get here. If the build fails, install the equivalents of: ${missing[*]}"
    return 0
  fi
  echo "Installing missing packages: ${missing[*]}"
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

readonly BUILD_PACKAGES=(g++:g++ make:make cmake:cmake libeigen3-dev libopenblas0 libpng-dev zlib1g-dev)

# Installs into build-test/venv, which it makes if need be.
install_for_python() {
  need_packages python3-venv
  echo "Installing into build-test/venv: $*"
  [[ -x build-test/venv/bin/pip ]] || python3 -m venv build-test/venv
  build-test/venv/bin/pip install --quiet --disable-pip-version-check "$@"
}

has_gpu() { nvidia-smi --list-gpus >/dev/null 2>&1; }

# build FOLDER TARGET [CMAKE OPTIONS...]
build() {
  local folder=$1 target=$2
  shift 2
  cmake -B "$folder" --no-warn-unused-cli "$@"
  cmake --build "$folder" --parallel "$(nproc)" --target "$target"
}
