package plan

// SettingsInvalid is a settings file that does not parse, or a value of the wrong type in it.
const SettingsInvalid Kind = "settings-invalid"
