#include "inspect/hang/folds.h"

#include "base/dict.h"

fold_list folds_gather(const struct survey *survey, const thread_list *threads, fold_key *key)
{
    auto_buffer struct buffer text = {0};
    struct dict by_key = {0};
    fold_list folds = {0};

    vector_each(thread, threads) {
        text.length = 0;
        key(&text, survey, *thread);

        struct fold *fold = dict_get(&by_key, buffer_text(&text));
        if (!fold) {
            fold = NEW(struct fold);
            fold->key = xstrdup(buffer_text(&text));
            dict_put(&by_key, fold->key, fold);
            vector_push(&folds, fold);
        }
        vector_push(&fold->threads, *thread);
    }
    dict_free(&by_key);
    return folds;
}

void folds_free(fold_list *folds)
{
    vector_each(fold, folds) {
        free((*fold)->key);
        vector_free(&(*fold)->threads);
        free(*fold);
    }
    vector_free(folds);
}
