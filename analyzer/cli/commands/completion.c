#include "cli/completion.h"
#include "base/message.h"
#include "cli/options.h"

#include <stdlib.h>
#include <string.h>

static const char usage[] =
	"Usage: diag-analyze completion bash|zsh\n"
	"\n"
	"Prints a script that completes diag-analyze and diag-bench. To use it, put this in\n"
	"~/.bashrc, or the same with zsh after compinit in ~/.zshrc:\n"
	"\n"
	"  source <(diag-analyze completion bash)\n";

/* The scripts ask the program at each Tab, so they hold no list that could go out of date. */
static const char bash_script[] =
	"_diagtrace() {\n"
	"	local word=${COMP_WORDS[COMP_CWORD]#=} program=${1/#\\~/$HOME} kind place each\n"
	"	COMPREPLY=()\n"
	"	{\n"
	"		read -r kind place\n"
	"		while read -r each; do\n"
	"			[[ $each == \"$word\"* ]] && COMPREPLY+=(\"$each\")\n"
	"		done\n"
	"	} < <(\"${program%diag-*}diag-analyze\" completion --next -- \\\n"
	"		\"${COMP_WORDS[@]:0:COMP_CWORD}\" \"$word\" 2>/dev/null)\n"
	"	if [[ $kind == program && $place == \"$COMP_CWORD\" && $word != */* ]]; then\n"
	"		mapfile -t COMPREPLY < <(compgen -c -- \"$word\")\n"
	"	elif [[ $kind != words ]]; then\n"
	"		compopt -o default\n"
	"	fi\n"
	"}\n"
	"complete -F _diagtrace diag-analyze diag-bench\n";

static const char zsh_script[] =
	"#compdef diag-analyze diag-bench\n"
	"_diagtrace() {\n"
	"	local program=${${(Q)words[1]}/#\\~/$HOME}\n"
	"	local -a answer\n"
	"	answer=(${(f)\"$(\"${program%diag-*}diag-analyze\" completion --next -- \\\n"
	"		\"${(@)words[1,CURRENT-1]}\" \"$PREFIX\" 2>/dev/null)\"})\n"
	"	if [[ $answer[1] == program* ]]; then\n"
	"		shift ${answer[1]#* } words\n"
	"		(( CURRENT -= ${answer[1]#* } ))\n"
	"		_normal\n"
	"		return\n"
	"	fi\n"
	"	compset -P '--*='\n"
	"	compadd -- $answer[2,-1] || { [[ $answer[1] == files ]] && _files }\n"
	"}\n"
	"compdef _diagtrace diag-analyze diag-bench\n"
	"if [[ $funcstack[1] == _diag-analyze ]]; then _diagtrace; fi\n";

static int execute(struct options *options)
{
	const char *shell = options->operand_count == 1 ? options->operands[0] : "";
	if (own_option(options, "next") && options->operand_count >= 2) {
		print_next_words(options->commands, options->operands, options->operand_count);
	} else if (strcmp(shell, "bash") == 0) {
		fputs(bash_script, stdout);
	} else if (strcmp(shell, "zsh") == 0) {
		fputs(zsh_script, stdout);
	} else {
		print_message("completion needs a shell: bash or zsh");
		exit_for_usage();
	}
	return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_USAGE;
}

const struct command completion_command = {
	.name = "completion",
	.summary = "a script that completes commands and options in bash or zsh",
	.execute = execute,
	.operand = "bash|zsh",
	.usage = usage,
	.own_options = {{.name = "next"}},
};
