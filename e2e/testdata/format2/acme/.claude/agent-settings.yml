replies:
  tone: brief
