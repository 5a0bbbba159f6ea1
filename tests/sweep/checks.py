"""What every accepted study must pass. A check is a function of a `Trial`, and fails by raising."""

from sweep import agreement, commands, new_rows, recomputing, wording

FIRST = commands.check_and_compute_accept_it
"""It writes the files that the others read."""

QUICK = [
    commands.verify_passes,
    commands.diff_finds_no_change_from_itself,
    commands.diff_compares_it_with_another_kind_of_study,
    wording.text_and_tables_are_whole,
    wording.text_follows_the_keys_that_steer_it,
    commands.adopted_parts_read_as_generated,
    agreement.files_and_python_agree,
    agreement.inline_keys_agree_with_the_files,
    agreement.printed_intervals_are_in_the_files,
    agreement.main_table_gives_a_measure_of_the_main_model,
    recomputing.predictions_have_the_outcomes_of_their_people,
    recomputing.brier_and_auc_follow_from_the_predictions,
    new_rows.apply_gives_the_same_with_and_without_the_study,
    new_rows.apply_gives_each_row_of_an_export_the_risk_of_its_case,
    new_rows.final_gives_what_apply_does,
    new_rows.apply_gives_the_risks_that_were_validated,
    new_rows.calculator_gives_what_apply_does,
]

SLOW = [commands.diff_finds_another_seed, wording.figures_are_drawn]
