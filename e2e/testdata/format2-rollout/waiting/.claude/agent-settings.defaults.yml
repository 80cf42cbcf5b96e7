replies:
  tone: plain
