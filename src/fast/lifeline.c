#include "fast/lifeline.h"

#include "fast/fast.h"

#include <sched.h>
#include <semaphore.h>
#include <sys/syscall.h>

enum { SELECTOR_BLOCKS = 1, MAX_ATTEMPTS = 4096 };

struct candidate {
    void *(*run)(void *);
    void *argument;
    pid_t tid;
    bool is_last, is_chosen;
    sem_t answered;
};

static bool can_hold_lifelines(void)
{
    return (uint8_t)gettid() == SELECTOR_BLOCKS;
}

static void *audition(void *argument)
{
    struct candidate *asked = argument;

    asked->tid = gettid();
    asked->is_chosen = asked->is_last || can_hold_lifelines();

    struct candidate own = *asked;
    sem_post(&asked->answered);
    return own.is_chosen ? own.run(own.argument) : NULL;
}

static int do_nothing(void *argument UNUSED)
{
    return 0;
}

/* A clone that cannot store its pidfd fails only after it has taken the next id. That is ten times
 * quicker than a thread, and waits for no CPU. */
static void skip_ids(unsigned count)
{
    static _Alignas(16) char stack[MIN_PAGE_SIZE];

    while (count-- > 0 && clone(do_nothing, stack + sizeof stack,
                                CLONE_VM | CLONE_FILES | CLONE_FS | CLONE_SIGHAND | CLONE_PIDFD,
                                NULL, (pid_t *)NULL) < 0)
        continue;
}

int fast_create_thread(pthread_t *thread, void *(*run)(void *), void *argument)
{
    struct candidate candidate = {run, argument};
    int error = 0;

    sem_init(&candidate.answered, 0, 0);
    for (int attempt = 1; !candidate.is_chosen && error == 0; attempt++) {
        candidate.is_last = attempt == MAX_ATTEMPTS;
        error = pthread_create(thread, NULL, audition, &candidate);
        while (error == 0 && sem_wait(&candidate.answered) != 0)
            continue;
        if (error == 0 && !candidate.is_chosen) {
            pthread_join(*thread, NULL);
            skip_ids((uint8_t)(SELECTOR_BLOCKS - 1 - candidate.tid) * 7 / 8); /* others fork too */
        }
    }
    sem_destroy(&candidate.answered);
    return error;
}

static struct robust_list *link_of(uint32_t *word)
{
    return (struct robust_list *)((uintptr_t)word - MIN_PAGE_SIZE);
}

bool lifeline_hold(struct lifelines *lifelines, uint32_t *word)
{
    struct robust_list_head *head = &lifelines->head;

    if (!can_hold_lifelines() || lifelines->count == ROBUST_LIST_LIMIT)
        return false;
    if (lifelines->count == 0) {
        *head = (struct robust_list_head){{&head->list}, MIN_PAGE_SIZE};
        if (syscall(SYS_set_robust_list, head, sizeof *head) != 0)
            return false;
    }
    link_of(word)->next = head->list.next;
    __atomic_store_n(&head->list.next, link_of(word), __ATOMIC_RELEASE);
    *word = (uint32_t)gettid();
    lifelines->count++;
    return true;
}

void lifeline_drop(struct lifelines *lifelines, uint32_t *word)
{
    struct robust_list *end = &lifelines->head.list;

    *word = 0;
    for (struct robust_list *link = end; lifelines->count > 0 && link->next != end;
         link = link->next) {
        if (link->next == link_of(word)) {
            link->next = link->next->next;
            lifelines->count--;
            return;
        }
    }
}
