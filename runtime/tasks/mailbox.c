#include "runtime/tasks/mailbox.h"

#include "runtime/machine/gpu_devices.h"

struct lt_mailbox *lt_mailbox_new(void)
{
    lt_gpu_shun_unused();
    struct lt_mailbox *mailbox = lt_gpu_allocate(LT_HOST, sizeof *mailbox);
    if (mailbox != NULL)
        mailbox->is_full = true;
    return mailbox;
}

void lt_mailbox_free(struct lt_mailbox *mailbox)
{
    if (mailbox == NULL)
        return;
    lt_gpu_shun_unused();
    lt_gpu_free(LT_HOST, mailbox);
}

bool lt_mailbox_is_full(const struct lt_mailbox *mailbox)
{
    return __atomic_load_n(&mailbox->is_full, __ATOMIC_ACQUIRE) != 0;
}

void lt_mailbox_empty(struct lt_mailbox *mailbox)
{
    __atomic_store_n(&mailbox->is_full, false, __ATOMIC_RELAXED);
}
