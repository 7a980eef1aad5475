"""What a model is asked for a question."""

from workbench.models.task import Task, text_within
from workbench.store.records import Model

#: Characters.
LONGEST_QUESTION = 300

INSTRUCTIONS = """
You write the question that a member of the public would ask, and that a passage of rules answers. They have never
seen the passage, so they describe their own situation in everyday words, and do not copy or mention the text. Give:
- question: one short question about themselves ("I", "my"), in the language of the passage.
- sentence: the number of the sentence that holds the answer.

Example: {"about":"Parking","heading":"Permits","sentences":{"1":"A permit lapses upon disposal of the \
vehicle.","2":"1 Parking Regs, reg 7"}}
Reply: {"question":"Can I keep my permit if I sell my car?","sentence":1}
"""


class QuestionReply(Model):
    question: str = text_within(LONGEST_QUESTION)
    sentence: int


TASK = Task("Writing questions", INSTRUCTIONS, QuestionReply, max_tokens=150)
