#ifndef TR2_VIEW_ASSETS_H
#define TR2_VIEW_ASSETS_H

/* The files in web/, as generate-assets.sh has put them together for a browser. */

struct strbuf;

enum tr2_asset {
	TR2_ASSET_FLAMEGRAPH_STYLE,
	TR2_ASSET_FLAMEGRAPH_SCRIPT,
	TR2_ASSET_PAGE_HEAD,
	TR2_ASSET_PAGE_BODY,
	TR2_ASSET_PAGE_STYLE,
	TR2_ASSET_PAGE_SCRIPT,
};

void tr2_assets_add(struct strbuf *out, enum tr2_asset asset);

#endif /* TR2_VIEW_ASSETS_H */
