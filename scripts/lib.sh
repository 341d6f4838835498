# shellcheck shell=bash
# Shared by the scripts in this folder. Progress goes to stderr, because callers capture stdout.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
export root

say() { printf '%s\n' "$*" >&2; }

die() {
  say "$(basename "$0"): $*"
  exit 1
}

have() { command -v "$1" >/dev/null; }

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# ensure_debian PKG...: installs the packages that are missing.
ensure_debian() {
  if ! have apt-get; then
    say "This is not Debian, so nothing is installed. Needed: $*"
    return
  fi
  local package missing=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) =~ (^|$'\n')installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || have sudo || die "as root, run: apt-get install ${missing[*]}"
  say "Installing Debian packages: ${missing[*]}"
  # Two scripts may run at once, and apt's own lock does not make an update wait.
  as_root flock "$root/scripts" apt-get -qq update >&2
  as_root flock "$root/scripts" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120 install \
    --no-install-recommends "${missing[@]}" >/dev/null
}
