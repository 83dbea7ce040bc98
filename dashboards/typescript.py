"""Prints the committed dashboards as TypeScript that compiles only if they fit @grafana/schema."""

import json
from collections.abc import Iterator

from dashboards.plugin_model import dashboards

_PANEL_TYPES = {
    "bargauge": "BarGauge",
    "stat": "Stat",
    "table": "Table",
    "timeseries": "TimeSeries",
    "xychart": "XYChart",
}

# JSON holds an enum as its text, and Grafana fills in whatever is left out. The lines that expect an error show that
# the types still have teeth.
_PRELUDE = """
import type { Dashboard } from '@grafana/schema';
type Json<T> = T extends string ? `${T}`
    : T extends (infer Item)[] ? Json<Item>[]
    : T extends object ? { [Key in keyof T]?: Json<T[Key]> }
    : T;
function check<T>(_: Json<T>) {}
// @ts-expect-error
check<Dashboard>({ titel: 'misspelt' });
// @ts-expect-error
check<timeseries.FieldConfig>({ lineInterpolation: 'stairs' });
"""


def source() -> Iterator[str]:
    for kind, name in _PANEL_TYPES.items():
        module = f"@grafana/schema/dist/esm/raw/composable/{kind}/panelcfg/x/{name}PanelCfg_types.gen"
        yield f"import type * as {kind} from '{module}';"
    yield _PRELUDE
    for dashboard in dashboards():
        for annotation in dashboard["annotations"].get("list", []):
            del annotation["target"]  # Its keys are the plugin's own.
        yield _check("Dashboard", dashboard)
        for panel in dashboard["panels"]:
            yield _check(f"{panel['type']}.Options", panel.get("options", {}))
            if custom := panel["fieldConfig"]["defaults"].get("custom"):
                yield _check(f"{panel['type']}.FieldConfig", custom)


def _check(type_name: str, value: object) -> str:
    return f"check<{type_name}>({json.dumps(value, indent=1)});"


if __name__ == "__main__":
    print("\n".join(source()))
