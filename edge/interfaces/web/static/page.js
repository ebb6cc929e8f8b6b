import { enrol } from "./enrol.js";
import { enhance } from "./forms.js";
import { followDoor, loadOnce, watchCamera } from "./live.js";

const each = (selector, start) => document.querySelectorAll(selector).forEach((it) => start(it));

each("form[method=post]", enhance);
each("[data-view]", watchCamera);
each("[data-now]", followDoor);
each("[data-load]", loadOnce);
each("[data-capture]", enrol);
