export const MODELS = ["opus", "sonnet", "haiku"];
