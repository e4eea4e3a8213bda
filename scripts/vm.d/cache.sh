# SPDX-License-Identifier: GPL-2.0-only OR MIT
# The download cache that checkouts share: QEMU, compilers and kernels, unpacked, not installed.
# shellcheck shell=bash

top=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
cache=$(realpath -m "${PMCCTL_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/pmcctl}")
PATH=$PATH:/usr/sbin:/sbin

# The newest kernels need trixie's compiler, and a plugin that writes registers needs QEMU 11.1.
TOOL_PACKAGES=(qemu-system-x86/trixie-backports gcc gcc-12 make sparse libelf-dev libdw1t64 kmod
	bash dash coreutils diffutils findutils grep sed mawk gzip perl-base bc bison flex)

say() {
	echo "${0##*/}: $*" >&2
}

die() {
	say "$@"
	exit 125
}

# Names a cache entry after its inputs, so that checkouts of different ages don't fight over it.
digest() {
	sha256sum | cut -c -12
}

tools=$cache/tools-$(echo "${TOOL_PACKAGES[*]}" | digest)

# cached DIR MAKER [ARG]...: unless DIR is complete, run MAKER in it, one process at a time.
cached() {
	local dir=$1
	shift
	[[ -e $dir/.complete ]] && return
	mkdir -p "${dir%/*}"
	(
		flock -n 9 || { say "waiting for another process to make $dir" && flock 9; }
		[[ -e $dir/.complete ]] && exit
		rm -rf "$dir"
		mkdir "$dir"
		cd "$dir" || exit
		"$@"
		rm -rf apt
		touch .complete
	) 9>"$dir.lock" </dev/null >&2
}

debian_mirror() {
	# shellcheck disable=SC2016 # apt expands these
	apt-get indextargets --no-release-info --format '$(RELEASE) $(REPO_URI)' \
		'Created-By: Packages' 'Component: main' |
		awk '$1 ~ /^(bookworm|trixie|stable|oldstable)$/ && !seen++ { print $2 }'
}

# private_apt SOURCE...: point apt at an empty state in ./apt. A SOURCE is "deb SUITE" or
# "deb-src SUITE". This needs no root and leaves the host's own package lists alone.
private_apt() {
	local mirror source keys=/usr/share/keyrings/debian-archive-keyring.gpg

	mirror=${PMCCTL_MIRROR:-$(debian_mirror)}
	[[ $mirror ]] || die "apt knows no Debian 12 or 13 mirror; set PMCCTL_MIRROR to one"
	mkdir -p apt/{lists,archives}/partial apt/none
	for source; do
		echo "${source% *} [arch=amd64 signed-by=$keys] $mirror ${source#* } main"
	done >apt/sources.list
	# The host's hooks would act on the host's own files.
	echo '#clear APT::Update;' >apt/config
	apt=(-q -c "$PWD/apt/config"
		"-oDir::Etc::SourceList=$PWD/apt/sources.list" "-oDir::State::Lists=$PWD/apt/lists"
		"-oDir::Etc::SourceParts=$PWD/apt/none" "-oDir::Etc::PreferencesParts=$PWD/apt/none"
		"-oDir::Cache=$PWD/apt" "-oDir::State::extended_states=$PWD/apt/states"
		-oDir::Cache::pkgcache=pkgcache.bin -oDir::State::status=/dev/null
		-oAcquire::Languages=none -oAcquire::Retries=3 -oDebug::NoLocking=1
		"-oAPT::Sandbox::User=$(id -un)")
	apt-get "${apt[@]}" -q --error-on=any update
}

unpack() {
	say "unpacking $# packages"
	printf '%s\0' "$@" | xargs -0 -P "$(nproc)" -I{} dpkg-deb -x {} .
}

fetch_tools() {
	say "fetching QEMU and the kernel compilers into $PWD (about 250 MB, once)"
	private_apt 'deb trixie' 'deb trixie-backports' 'deb-src trixie-backports'
	apt-get "${apt[@]}" -y -t trixie-backports --no-install-recommends --download-only \
		install "${TOOL_PACKAGES[@]}" | sed -n '/^Get:/p'
	unpack apt/archives/*.deb
	ln -s mawk usr/bin/awk

	# The plugin header ships only with the source.
	(cd apt && apt-get "${apt[@]}" --download-only source qemu | sed -n '/^Get:/p')
	tar -xOf apt/qemu_*.orig.tar.xz --wildcards --occurrence \
		'*/include/plugins/qemu-plugin.h' >qemu-plugin.h
}

need_tools() {
	cached "$tools" fetch_tools
}

# in_tools DIR COMMAND...: run COMMAND among the cached compilers. It can write only to DIR.
in_tools() {
	local dir=$1
	shift
	bwrap --ro-bind "$tools/usr" /usr --symlink usr/bin /bin --symlink usr/sbin /sbin \
		--symlink usr/lib /lib --symlink usr/lib64 /lib64 --proc /proc --dev /dev \
		--tmpfs /tmp --ro-bind "$top" "$top" --ro-bind "$cache" "$cache" \
		--bind "$dir" "$dir" --chdir "$dir" --die-with-parent \
		env -i PATH=/usr/bin:/usr/sbin "$@"
}

event_source=$cache/event-source

# Debian ships Intel's event files only inside the kernel's source.
fetch_event_source() {
	local package

	private_apt 'deb trixie-backports'
	package=$(apt-cache "${apt[@]}" search --names-only '^linux-source-[0-9]' | cut -d ' ' -f 1 |
		sort -V | tail -n 1)
	[[ $package ]] || die "Debian's trixie-backports has no kernel source; update ${BASH_SOURCE[0]}"
	say "fetching the event files of $package into $PWD (about 170 MB, once)"
	(cd apt && apt-get "${apt[@]}" download "$package")
	dpkg-deb --fsys-tarfile apt/*.deb | tar -xO "./usr/src/$package.tar.xz" |
		tar -xJ --strip-components 1 \
			"$package"/{tools/perf/pmu-events/arch/x86,LICENSES/preferred/GPL-2.0}
}

need_event_source() {
	cached "$event_source" fetch_event_source
}
