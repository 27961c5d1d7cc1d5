# Fish completion for trace. `trace --complete` does the work: see trace(1).

function __trace_complete
    set -l words (commandline --current-process --tokenize --cut-at-cursor)
    set -l token (commandline --current-token --cut-at-cursor)
    set -l typed (string unescape -- $token)
    set -l answer ($words[1] --complete $words[2..] "$typed" 2>/dev/null)
    echo $answer[1] | read -l kind detail
    set -l rest (string sub --start (math (string length -- "$detail") + 1) -- "$typed")

    switch "$kind"
        case words
            string join \n -- $answer[2..]
        case files
            string join \n -- "$detail"(__fish_complete_path "$rest")
        case users
            string join \n -- "$detail"(__fish_complete_users)
        case command
            set -l command (string escape -- $words[(math $detail + 1)..]) "$token"
            complete --do-complete="$command"
    end
end

complete --command trace --no-files --arguments '(__trace_complete)'
