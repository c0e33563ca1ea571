/* Whether a message comes before its receive is a matter of timing, so apps/gpus meets that only now and
 * then. */
#include "runtime/data/handle.h"
#include "tests/support/harness.h"

#include <starpu.h>

static void an_early_message_lands_in_any_memory(void)
{
    set_variable("MOCK_GPUS", "2");
    REQUIRE_OK(restart_test_runtime(NULL));
    REQUIRE(starpu_memory_nodes_get_count() >= 3);
    for (unsigned node = 0; node < starpu_memory_nodes_get_count(); node++) {
        double message[] = {node, 0.5, -3};
        starpu_data_handle_t handle = defer(lt_handle_free, lt_handle_new(sizeof message, LT_KEEP_FOR_REUSE));
        REQUIRE(starpu_data_acquire_on_node(handle, (int)node, STARPU_W) == 0);
        CHECK(starpu_data_peek_node(handle, node, message, sizeof message) == 0); /* as StarPU-MPI does */
        starpu_data_release_on_node(handle, (int)node);
        REQUIRE(starpu_data_acquire_on_node(handle, STARPU_MAIN_RAM, STARPU_R) == 0);
        CHECK_SAME_BITS(starpu_data_handle_to_pointer(handle, STARPU_MAIN_RAM), message, COUNT_OF(message));
        starpu_data_release_on_node(handle, STARPU_MAIN_RAM);
    }
}

TEST_SUITE(TEST(an_early_message_lands_in_any_memory))
