#include "unit-test.h"
#include "trace2/read/part.h"
#include "trace2/read/record.h"

#define RECORD(members)                                                                        \
	"{\"tree\":1,\"sid\":\"a\",\"cmd\":\"gc\",\"t\":[1000,0,50],\"cats\":[\"c\"]," members \
	"}"

static struct tr2_part *parse(const char *line)
{
	struct tr2_json json = TR2_JSON_INIT;
	const struct tr2_json_token *object = tr2_json_parse(&json, line,
							     strlen(line));
	struct tr2_part *part;

	cl_assert(object);
	part = tr2_record_parse(object);
	tr2_json_release(&json);
	return part;
}

void test_trace2_parse__nodes_and_data_find_their_parents(void)
{
	struct tr2_part *part =
		parse(RECORD("\"exit\":3,\"nodes\":[[\"r\",0,10,30,7,0,\"outer\"],"
			     "[\"r\",1,20,5,null,0,\"inner\",{\"open\":1}]],"
			     "\"data\":[[2,21,0,\"k\",5]]"));
	const struct tr2_node *outer, *inner;

	if (!part)
		BUG("the record was refused");
	cl_assert(tr2_process_failed(&part->process));
	cl_assert(!tr2_process_killed(&part->process));
	outer = part->process.node.children;
	cl_assert_equal_s(outer->name, "c/outer");
	cl_assert_equal_i(outer->start_us, 1010);
	cl_assert_equal_i(outer->cpu_us, 7);
	inner = outer->children;
	cl_assert_equal_i(inner->cpu_us, TR2_UNKNOWN);
	cl_assert_equal_i(inner->unfinished, 1);
	cl_assert_equal_i(tr2_datum_find(inner->data, "c/k")->number, 5);
	cl_assert_equal_p(tr2_node_next(inner, &part->process.node), NULL);
	tr2_part_free(part);
}

void test_trace2_parse__index_out_of_range_is_refused(void)
{
	cl_assert(!parse(RECORD(
		"\"exit\":0,\"nodes\":[[\"r\",1,0,0,0,0,\"own parent\"]]")));
	cl_assert(!parse(RECORD(
		"\"exit\":0,\"nodes\":[[\"r\",0,0,0,0,1,\"no such category\"]]")));
	cl_assert(!parse(
		RECORD("\"exit\":0,\"data\":[[1,0,0,\"no such node\",5]]")));
}
