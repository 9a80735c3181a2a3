# shellcheck shell=bash disable=SC2034
# The packages that Arete needs, by Debian's names, and their installation.

# The release whose packages these are, or nothing on a system that names them otherwise.
release=$(sed -En 's/^VERSION_CODENAME=(bookworm|trixie|forky|noble)$/\1/p' /etc/os-release 2>/dev/null || true)

build_packages=(gcc g++ cmake ninja-build libsuitesparse-dev libopenblas0-pthread)
# paraview-dev does not pull in what find_package(ParaView) looks for.
paraview_packages=(
  paraview paraview-dev python3-paraview python3-dev python3-numpy python3-mpi4py libopenmpi-dev
  libeigen3-dev libutfcpp-dev libboost-dev libexpat1-dev
  libavcodec-dev libavformat-dev libavutil-dev libswscale-dev libfreetype-dev libgdal-dev
  libgl2ps-dev libglew-dev libhdf5-dev libjpeg-dev liblz4-dev liblzma-dev libxml2-dev libnetcdf-dev
  libpng-dev libtheora-dev libogg-dev libtiff-dev libx11-dev libxt-dev libxcursor-dev zlib1g-dev
  libdouble-conversion-dev libgl1-mesa-dri
)
qt5_packages=(
  qtbase5-dev qttools5-dev libqt5svg5-dev libqt5opengl5-dev libqt5x11extras5-dev
  qtxmlpatterns5-dev-tools libqt5xmlpatterns5-dev
)
qt6_packages=(
  qt6-base-dev qt6-tools-dev qt6-tools-dev-tools qt6-documentation-tools qt6-svg-dev qt6-5compat-dev
  qt6-qpa-plugins libqt6sql6-sqlite
)
calculix=(calculix-ccx)
case $release in
trixie) paraview_packages+=("${qt6_packages[@]}") calculix=() ;;
forky) paraview_packages+=("${qt6_packages[@]}" libvtk9-dev libvtk9-qt-dev xsltproc) ;;
*) paraview_packages+=("${qt5_packages[@]}") ;;
esac
display_packages=(xvfb xauth)
deb_packages=(dpkg-dev file)
chroot_packages=(debootstrap eatmydata rsync)
test_packages=(
  "${calculix[@]}" gmsh libcmocka-dev python3-pytest python3-scipy pkgconf iproute2 openmpi-bin
  "${deb_packages[@]}"
)
peer_packages=(time iproute2 "${calculix[@]}" gmsh libteem-dev libcgal-dev libtbb-dev libhypre-dev python3-scipy python3-venv)
python_peers=(libigl==2.6.3 scikit-image==0.25.2 xatlas==0.0.11 python-fcl==0.7.0.11 vesin==0.7.0)
lint_packages=(git clang clang-format clang-tidy libomp-dev shellcheck python3-venv)
python_linters=(ruff==0.17.8 mypy==2.5.0 numpy==1.26.4)
# The CMake package of vtk-base fails without the files of vtk-io-ffmpeg.
current_vtk=(vtk-base=9.7 vtk-io-ffmpeg=9.7 python=3.12 numpy pytest)

say() { echo "arete: $*" >&2; }

# Turns the output of apt-get, Ninja or Make into one line of progress, after the first seconds.
show_progress() {
  local line task percent shown='' start=$SECONDS step=10
  [[ ! -t 2 ]] || step=1
  while IFS= read -r line; do
    if [[ $line =~ ^dlstatus:[0-9]+:([0-9]+) ]]; then
      task=downloading
    elif [[ $line =~ ^pmstatus:[^\ ]*:([0-9]+)[.,][0-9]+: ]]; then
      task=installing
    elif [[ $line =~ ^\[\ *([0-9]+)%\] ]]; then
      task=building
    else
      continue
    fi
    percent=$((BASH_REMATCH[1] / step * step))
    if ((SECONDS - start < 3)) || [[ $shown == "$task $percent" ]]; then continue; fi
    shown="$task $percent"
    if [[ -t 2 ]]; then printf '\rarete: %s %%\033[K' "$shown" >&2; else say "$shown %"; fi
  done
  if [[ -t 2 && -n $shown ]]; then printf '\r\033[K' >&2; fi
}

# Shows a command's progress, and its output only if it fails.
quietly() {
  local log failed=false
  log=$(mktemp)
  NINJA_STATUS='[%p] ' "$@" 2>&1 | tee "$log" | show_progress || failed=true
  if $failed; then grep -Ev '^((dl|pm)status:|\[ *[0-9]+%\])' "$log" >&2 || true; fi
  rm "$log"
  if $failed; then
    say "failed: $*"
    exit 1
  fi
}

# On other systems the names differ, so look for what each package provides.
is_provided() {
  case $1 in
  gcc) command -v "${CC:-cc}" ;;
  g++) command -v "${CXX:-c++}" ;;
  cmake | git | debootstrap | eatmydata | rsync | xauth | clang-format | clang-tidy | shellcheck) command -v "$1" ;;
  xvfb) [[ -n ${DISPLAY:-} ]] || command -v xvfb-run ;;
  paraview) command -v pvpython ;;
  paraview-dev) command -v paraview-config ;;
  libcmocka-dev) echo '#include <cmocka.h>' | "${CC:-cc}" -E - ;;
  *) true ;; # CMake, or the test that needs it, names the rest.
  esac >/dev/null 2>&1
}

ensure_packages() {
  local missing=() package installed=''
  if [[ -n $release ]]; then
    installed=$(dpkg-query -W -f '${db:Status-Status} ${Package}\n' "$@" 2>/dev/null || true)
  fi
  for package; do
    if [[ $'\n'$installed$'\n' != *$'\n'"installed $package"$'\n'* ]]; then
      if [[ -n $release ]] || ! is_provided "$package"; then missing+=("$package"); fi
    fi
  done
  ((${#missing[@]})) || return 0
  if [[ -z $release ]]; then
    say "missing, by Debian's names: ${missing[*]}"
    say "install your system's packages for these, or set ParaView_DIR, and run this again."
    exit 1
  fi
  local as_root=()
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      say "as root, run: apt-get install --no-install-recommends ${missing[*]}"
      exit 1
    fi
    as_root=(sudo)
  fi
  say "installing with ${as_root[*]:+sudo }apt-get: ${missing[*]}"
  quietly "${as_root[@]}" apt-get update -qq
  # apt-get closes its status file for dpkg, and sudo closes any but the standard ones.
  quietly "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive sh -c 'exec "$@" 3>&1' - \
    apt-get install -y -q --no-install-recommends -o APT::Status-Fd=3 -o Dpkg::Use-Pty=0 "${missing[@]}"
}

# Into a virtual environment of their own, in the folder $1.
ensure_python_packages() {
  local folder=$1 python=/usr/bin/python3
  shift
  [[ $(cat "$folder/.installed" 2>/dev/null) != "$*" ]] || return 0
  [[ -x $python ]] || python=python3
  say "installing into $folder with pip: $*"
  "$python" -m venv "$folder"
  "$folder/bin/pip" install --quiet "$@" >&2
  printf %s "$*" >"$folder/.installed"
}

# Into an environment of their own, in the folder $1.
ensure_conda_packages() {
  local folder=$1 action=create
  shift
  [[ $(cat "$folder/.installed" 2>/dev/null) != "$*" ]] || return 0
  if ! command -v micromamba >/dev/null; then
    say "installing $* needs micromamba on the PATH."
    exit 1
  fi
  [[ ! -d $folder/conda-meta ]] || action=install
  say "installing into $folder from conda-forge: $*"
  micromamba "$action" --yes --quiet --prefix "$folder" --override-channels -c conda-forge "$@" >&2
  printf %s "$*" >"$folder/.installed"
}
