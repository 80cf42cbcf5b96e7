# The value of each setting that agent-settings.yml leaves out.
# Every key here has a row in settings-classes.md, which says who may change it.

replies:
  language: ""
  tone: plain
  brief: false
  date_format: YYYY-MM-DD

memory:
  personal_details: false

suggestions:
  unprompted: false

spend:
  daily_cap: 0

tools:
  allowed: []

confirm:
  before_sending: true
  before_deleting: true

autonomy:
  unattended: false

network:
  allowed_hosts: []

exports:
  directory: output

audit:
  retention_days: 90
