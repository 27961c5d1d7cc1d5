#include "sample/collector.h"

#include "base/worker.h"

/* Of samples that are waiting. Beyond it they are lost. */
enum { MAX_BACKLOG = 64 << 20 };

struct job {
    enum { JOB_SAMPLE, JOB_END_WAIT, JOB_END_PROCESS, JOB_FINISH } kind;
    struct sample *sample;
    struct sampled_wait *wait;
    uint64_t weight;
    pid_t pid;
};

typedef VECTOR(struct job) job_list;

struct collector {
    struct profile *profile;
    pthread_t thread;
    uint64_t lost;
    _Atomic size_t backlog;

    pthread_mutex_t lock;
    pthread_cond_t has_jobs;
    job_list jobs;
};

static size_t size_of(const struct sample *sample)
{
    return sizeof *sample + sample->stack_size;
}

static void sample_free(struct sample *sample)
{
    code_map_release(sample->code);
    free(sample);
}

static job_list take_jobs(struct collector *collector)
{
    pthread_mutex_lock(&collector->lock);
    while (collector->jobs.count == 0)
        pthread_cond_wait(&collector->has_jobs, &collector->lock);

    job_list jobs = collector->jobs;
    collector->jobs = (job_list){0};
    pthread_mutex_unlock(&collector->lock);
    return jobs;
}

static void do_job(struct collector *collector, const struct job *job)
{
    switch (job->kind) {
    case JOB_SAMPLE:
        profile_add(collector->profile, job->sample);
        collector->backlog -= size_of(job->sample);
        sample_free(job->sample);
        break;
    case JOB_END_WAIT:
        profile_end_wait(collector->profile, job->wait, job->weight);
        free(job->wait);
        break;
    case JOB_END_PROCESS:
        profile_end_process(collector->profile, job->pid);
        break;
    case JOB_FINISH:
        break;
    }
}

static void *work(void *argument)
{
    for (bool is_finished = false; !is_finished;) {
        job_list jobs = take_jobs(argument);

        vector_each(job, &jobs) {
            do_job(argument, job);
            is_finished = job->kind == JOB_FINISH;
        }
        vector_free(&jobs);
    }
    return NULL;
}

struct error *collector_start(struct profile *profile, struct collector **started)
{
    struct collector *collector = NEW(struct collector);

    collector->profile = profile;
    pthread_mutex_init(&collector->lock, NULL);
    pthread_cond_init(&collector->has_jobs, NULL);

    int failure = worker_start(&collector->thread, work, collector);
    if (failure != 0) {
        free(collector);
        return error_new("cannot start the unwinding thread: %s", strerror(failure));
    }
    *started = collector;
    return NULL;
}

static void add_job(struct collector *collector, struct job job)
{
    pthread_mutex_lock(&collector->lock);
    vector_push(&collector->jobs, job);
    pthread_mutex_unlock(&collector->lock);
    pthread_cond_signal(&collector->has_jobs);
}

void collector_add(struct collector *collector, struct sample *sample)
{
    if (collector->backlog > MAX_BACKLOG) {
        collector->lost += !sample->wait;
        sample_free(sample);
        return;
    }
    collector->backlog += size_of(sample);
    add_job(collector, (struct job){JOB_SAMPLE, .sample = sample});
}

void collector_end_wait(struct collector *collector, struct sampled_wait *wait, uint64_t weight)
{
    add_job(collector, (struct job){JOB_END_WAIT, .wait = wait, .weight = weight});
}

void collector_end_process(struct collector *collector, pid_t pid)
{
    add_job(collector, (struct job){JOB_END_PROCESS, .pid = pid});
}

void collector_count_lost(struct collector *collector, uint64_t samples)
{
    collector->lost += samples;
}

void collector_finish(struct collector *collector)
{
    add_job(collector, (struct job){JOB_FINISH});
    pthread_join(collector->thread, NULL);
    collector->profile->lost += collector->lost;
    pthread_cond_destroy(&collector->has_jobs);
    pthread_mutex_destroy(&collector->lock);
    free(collector);
}
