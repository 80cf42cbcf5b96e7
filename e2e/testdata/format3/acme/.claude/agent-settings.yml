replies:
  tone: warm
