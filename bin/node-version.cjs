"use strict";
// npm only warns of `engines`, and on an older Node the first sign would be a crash.
exports.refuseOldNode = function refuseOldNode(status) {
  if (parseInt(process.versions.node) >= 26) return;
  console.error(`Lanebook needs Node 26 or later, and this is Node ${process.versions.node} (${process.execPath}).`);
  process.exit(status);
};
