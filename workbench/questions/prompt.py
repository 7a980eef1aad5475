"""What a model is asked for a question."""

from workbench.models.task import Task, text_within
from workbench.store.records import Model

#: Characters.
LONGEST_QUESTION = 300

INSTRUCTIONS = """
You write the question that a member of the public would ask, and that a passage of rules answers. They have never
seen the passage, so they describe their own situation in everyday words, and do not copy or mention the text. Give:
- sentence: the number of the sentence that holds the answer.
- question: one short question, in the language of the passage.

Example: {"headings":["Permits"],"sentences":{"1":"This part concerns permits.","2":"A permit lapses upon disposal \
of the vehicle."}}
Reply: {"sentence":2,"question":"Can I keep my permit if I sell my car?"}
"""


class QuestionReply(Model):
    sentence: int
    question: str = text_within(LONGEST_QUESTION)


TASK = Task("Writing questions", INSTRUCTIONS, QuestionReply, max_tokens=150)
