import "./ui/base.css";
import { createRoot } from "react-dom/client";
import { App } from "./app/App.tsx";
import { takeThemeFromAddress } from "./app/preferences.ts";
import { documentPathAt } from "./app/router.ts";
import { codeEditing } from "./code/load.ts";
import { listenForFaults } from "./faults/reporting.ts";
import { openFile } from "./files/index.ts";
import { keepInstallOffer } from "./settings/install.ts";

listenForFaults();
keepInstallOffer();
takeThemeFromAddress();

const path = documentPathAt(location.pathname);
if (path) void openFile(path);
// Fetched while the document is, so that its code is drawn once and the first click finds an editor.
void document.fonts.load('1em "JetBrains Mono Variable"').catch(() => {});
codeEditing.load();

const root = document.getElementById("root");
if (root) createRoot(root).render(<App />);
