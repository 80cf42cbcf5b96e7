# packaging/dist.sh sets the variables.
name: sitedesk-account
arch: ${DEB_ARCH}
version: ${DEB_VERSION}
version_schema: none
section: admin
priority: optional
maintainer: ${DEB_MAINTAINER}
description: |-
  provision, reconcile and guard the directories that AI agents work in
  Creates accounts from a platform's templates, keeps all of them in line
  without losing an operator's edits, and enforces each account's schema when
  an agent writes. Comes with a systemd timer for the periodic pass.
umask: 0o022
scripts:
  postinstall: packaging/deb/postinst
  preremove: packaging/deb/prerm
contents:
  - src: ${DEB_BINARY}
    dst: /usr/bin/sitedesk-account
    expand: true
    file_info: {mode: 0o755}
  - src: ${DEB_SHARE}
    dst: /usr/share
    expand: true
  - src: packaging/deb/sitedesk-account.service
    dst: /usr/lib/systemd/system/sitedesk-account.service
    file_info: {mode: 0o644}
  - src: packaging/deb/sitedesk-account.timer
    dst: /usr/lib/systemd/system/sitedesk-account.timer
    file_info: {mode: 0o644}
  - src: packaging/deb/default
    dst: /etc/default/sitedesk-account
    type: config|noreplace
    file_info: {mode: 0o644}
  - src: packaging/deb/apparmor
    dst: /usr/share/sitedesk-account/apparmor
    file_info: {mode: 0o644}
  - src: CHANGELOG.md
    dst: /usr/share/doc/sitedesk-account/CHANGELOG.md
    file_info: {mode: 0o644}
  - src: docs/*.md
    dst: /usr/share/doc/sitedesk-account/docs/
    file_info: {mode: 0o644}
  - src: docs/reference/*.md
    dst: /usr/share/doc/sitedesk-account/docs/reference/
    file_info: {mode: 0o644}
