"""Homework: student versions of the lessons, marking, and a league of the students' players.

The terms are those of nbgrader:

lesson
    A teacher's notebook. Each function that it passes to `check` is an exercise.
student version
    A copy of a lesson without solutions, answers or outputs.
submission
    A notebook that a student returns, or what the student sent instead.
workspace
    The files among which a notebook runs: the lesson's, the class's, and then the student's own.
answer
    The function that a submission defines for an exercise.
answer key
    The checks that an answer must pass, recorded by running the lesson.
feedback
    The result of checking an answer: a status ("right", "wrong" or "blank") and a message.

`handout`, `marking` and `contest` implement the commands ``poolbook handout``, ``poolbook mark``
and ``poolbook league``. A submission passes through three stages:

1. Normalization: `archives`, `sites`, `class_layout` and `submissions` find each student's files.
2. Execution: `notebook` and `statements` parse it, and `execution_plan`, `executor` and `shell` run
   it in a copy of its `workspace`.
3. Reporting: `mark_report` makes its row, and `feedback_page` its page.
"""
