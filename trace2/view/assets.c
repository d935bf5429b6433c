#include "git-compat-util.h"
#include "strbuf.h"
#include "trace2-assets.h"
#include "trace2/view/assets.h"

void tr2_assets_add(struct strbuf *out, enum tr2_asset asset)
{
	static const char *const *const assets[] = {
		[TR2_ASSET_FLAMEGRAPH_STYLE] = flamegraph_style,
		[TR2_ASSET_FLAMEGRAPH_SCRIPT] = flamegraph_script,
		[TR2_ASSET_PAGE_HEAD] = page_head,
		[TR2_ASSET_PAGE_BODY] = page_body,
		[TR2_ASSET_PAGE_STYLE] = page_style,
		[TR2_ASSET_PAGE_SCRIPT] = page_script,
	};

	for (const char *const *line = assets[asset]; *line; line++)
		strbuf_addf(out, "%s\n", *line);
}
