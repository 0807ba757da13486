import "./ui/base.css";
import { createRoot } from "react-dom/client";
import { App } from "./app/App.tsx";
import { codeEditing } from "./code/load.ts";

// Fetched while the document is, so that its code is drawn once and the first click finds an editor.
void document.fonts.load('1em "JetBrains Mono Variable"').catch(() => {});
codeEditing.load();

const root = document.getElementById("root");
if (root) createRoot(root).render(<App />);
