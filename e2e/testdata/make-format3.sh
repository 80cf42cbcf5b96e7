#!/bin/bash
# Writes the sample of state format 3 to format3/, beside this script. Run it again whenever the
# format gains something, until a release has written it. After that the sample must never change.
#
#   e2e/testdata/make-format3.sh bin/sitedesk-account
#
# It needs unshare and strace. The accounts are made below a private /srv, so that their hooks name no real path.
set -eu
if [ -z "${SAMPLE:-}" ]; then
  SAMPLE=$(realpath "$(dirname "$0")")/format3 exec unshare --map-root-user --mount bash "$0" "$(realpath "$1")"
fi
program=$1
mount -t tmpfs none /srv
cd /srv
mkdir home
clean() { env -i PATH=/usr/bin:/bin HOME=/srv/home USER=sam "$@"; }
tool() { clean "$program" "$@" > log 2>&1 || { cat log; exit 1; }; }
specialist() { printf -- '---\nname: %s\ndescription: %s\n---\n\n%b' "$2" "$3" "$4" > "$1/templates/specialists/agents/$2.md"; }

tool platform init v1
rm v1/templates/specialists/agents/*
specialist v1 planner 'Plans jobs.' 'Plan the day.\n\nAsk first.\n\nReport in a few lines.\n'
specialist v1 roofer 'Fixes roofs.' 'Climb.\n'
specialist v1 surveyor 'Measures sites.' 'Measure once.\n\nAsk first.\n\nDraw it.\n'
specialist v1 welder 'Joins metal.' 'Weld.\n'
mkdir v1/templates/agents/kit
printf '#!/bin/sh\n' > v1/templates/agents/kit/run.sh
printf 'old\0' > v1/templates/agents/kit/logo.bin
echo 'You work for {{company}}.' > v1/templates/agents/kit/company.txt.tmpl
echo '{"default": "pro", "tiers": {"pro": {}, "trial": {"without": ["surveyor"]}}}' > v1/templates/tiers.json
echo '{"version": "1.0.0", "values": {"company": "us"}}' > v1/templates/release.json

cp -R v1 v2
rm v2/templates/specialists/agents/roofer.md
specialist v2 tiler 'Lays tiles.' 'Climb.\n'
specialist v2 planner 'Plans weeks.' 'Plan the week.\n\nAsk first.\n\nReport in two lines.\n'
specialist v2 surveyor 'Measures sites.' 'Measure twice.\n\nAsk first.\n\nDraw it.\n'
chmod +x v2/templates/agents/kit/run.sh
printf 'new\0' > v2/templates/agents/kit/logo.bin
: > v2/templates/agents/kit/.empty
echo '{"version": "2.0.0", "values": {"company": "us"}}' > v2/templates/release.json

for account in acme killed; do
  tool provision "stored/$account" --platform v1
  tool disable "stored/$account" roofer --actor sam --why 'not in their plan'
done
tool provision stored/house --platform v1 --role house
tool provision stored/trial --platform v1 --value company=Birch
echo 'Bring the long tape.' >> stored/trial/specialists/agents/surveyor.md
tool profile set stored/trial --tier trial
tool suspend stored/trial
live=stored/acme/specialists/agents
printf '\nAsk at the caf\xe9 first.\n' >> $live/surveyor.md
sed -i 's/in a few lines/to Ann/' $live/planner.md
rm $live/welder.md
tool upgrade stored --platform v2 --only acme
tool settings set --account stored/acme replies.tone warm
echo '{"tool_name":"Write","tool_input":{"file_path":"/srv/stored/acme/SCHEMA.md"}}' |
  clean "$program" guard --account stored/acme > log 2>&1 || true
tool hold stored/acme

# This upgrade is killed after it has written some of the specialists.
(clean strace -f -o /dev/null -P surveyor.md -e inject=renameat,renameat2:error=EIO:signal=KILL \
  "$program" upgrade stored --platform v2 --only killed || true) > log 2>&1

# Git keeps no repository inside another, no empty folder and no modes. The tests restore the last two from modes.txt.
rm -rf stored/*/.git stored/.sitedesk/sitedesk-account
rm -rf "$SAMPLE"
cp -R stored "$SAMPLE"
chmod -R u+w "$SAMPLE"
find stored -mindepth 1 ! -type l -printf '%y %m %P\n' | LC_ALL=C sort -k3 > "$SAMPLE/modes.txt"
