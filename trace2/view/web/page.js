/* Starts the page. Each file in page/ draws one part, or serves those that do. */

import { showAbout, showHeading } from "./page/about.js";
import { showAccount } from "./page/account.js";
import { showChanges } from "./page/changes.js";
import { showChart } from "./page/chart.js";
import { showCommands } from "./page/commands.js";
import { readData } from "./page/data.js";
import { byId } from "./page/dom.js";
import { showFindings } from "./page/findings.js";
import { showOverview } from "./page/overview.js";
import { showRankings } from "./page/rankings.js";
import { showStacks } from "./page/stacks.js";
import { showSteps } from "./page/steps.js";
import { View } from "./page/view.js";

const view = new View(readData());
const isEmpty = view.data.report.commands === 0;

byId(isEmpty ? "nothing" : "everything").hidden = false;
byId("sections").hidden = isEmpty;
byId("zone").hidden = isEmpty;
showHeading(view);
showChanges(view);
showAbout(view);
if (!isEmpty) {
	showOverview(view);
	showChart(view);
	showFindings(view);
	showAccount(view);
	showRankings(view);
	showCommands(view);
	showStacks(view);
	showSteps(view);
}
