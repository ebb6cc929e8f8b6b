import { copyButton, followGroups, instantFilters, tickAll } from "./controls.js";
import { enrol } from "./enrol.js";
import { enhance } from "./forms.js";
import { followDoor, loadOnce, watchCamera } from "./live.js";

const each = (selector, start) => document.querySelectorAll(selector).forEach((it) => start(it));

each("form[method=post]", enhance);
each("form:has([data-gives-hours])", followGroups);
each("[data-instant]", instantFilters);
each("[data-tick-all]", tickAll);
each("[data-copy]", copyButton);
each("[data-view]", watchCamera);
each("[data-now]", followDoor);
each("[data-load]", loadOnce);
each("[data-capture]", enrol);
