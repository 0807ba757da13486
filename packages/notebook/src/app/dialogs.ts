export { OptionsForm } from "../cells/forms/OptionsForm.tsx";
export { SettingsForm } from "../cells/forms/SettingsForm.tsx";
export { InsertMenu } from "../cells/InsertMenu.tsx";
export { ProblemPicker } from "../cells/ProblemPicker.tsx";
export { KeyList } from "../commands/KeyList.tsx";
export { Palette } from "../commands/Palette.tsx";
