suggestions:
  unprompted: true
