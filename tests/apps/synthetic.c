#include "tests/apps/synthetic.h"

#include "tests/reference/field.h"

#include <math.h>
#include <sys/stat.h>

static uint64_t random_state;

void draw_noise(double *values, int count, double correlation)
{
    for (int i = 0; i < count; i++) {
        /* Twelve uniform numbers on a range of 2 have a variance of 4. */
        double normal = 0;
        for (int k = 0; k < 12; k++)
            normal += ref_random(&random_state) / 2;
        values[i] =
            i == 0 ? normal : correlation * values[i - 1] + sqrt(1 - correlation * correlation) * normal;
    }
}

json_t *reals(const double *values, int count)
{
    json_t *array = json_array();
    for (int i = 0; i < count; i++)
        json_array_append_new(array, isfinite(values[i]) ? json_real(values[i]) : json_null());
    return array;
}

/* Takes the value. */
static void save(json_t *value, const char *name)
{
    REQUIRE(json_dump_file(value, scratch_path(name), JSON_REAL_PRECISION(17)) == 0);
    json_decref(value);
}

void write_results(const char *parameters, int count, json_t *(*make)(int configuration))
{
    json_t *recipe =
        json_pack("{s:s, s:o}", "command", "synthetic", "parameters", json_loads(parameters, 0, NULL));
    json_t *inputs = json_array();
    random_state = 1;
    mkdir(scratch_path("out"), 0777);
    for (int i = 0; i < count; i++) {
        json_t *input = json_pack("{s:s, s:i, s:s, s:s}", "name", test_format("%d", i), "bytes", 1, "stamp",
                                  "1", "crc32", "00000000");
        json_t *result = make(i);
        json_object_update_new(result, json_pack("{s:[i, i, i, i], s:{s:{s:i, s:O, s:O}}}", "dims", 20, 20,
                                                 20, SYNTHETIC_EXTENT, "run", "provenance", "schema", 2,
                                                 "input", input, "recipe", recipe));
        json_array_append_new(inputs, input);
        mkdir(scratch_path(test_format("out/%d", i)), 0777);
        save(result, test_format("out/%d/step.json", i));
    }
    save(json_pack("{s:i, s:o, s:[{s:s, s:o}], s:[]}", "schema", 2, "configurations", inputs, "steps", "name",
                   "step", "recipe", recipe, "failures"),
         "out/campaign.json");
}

json_t *analyse(const char *options)
{
    json_t *summary = member(lattask_json("report out %s", options), "steps/0/lattices/0");
    CHECK_TEXT(shell("grep -ciE '(^|[^a-z])(nan|inf)([^a-z]|$)' out/report.html").out, "0\n");
    return summary;
}
