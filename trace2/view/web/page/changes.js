/** @import { View } from "./view.js" */

/** @param {View} _view */
export function showChanges(_view) {}
