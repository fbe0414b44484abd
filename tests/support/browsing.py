"""Reading the page of a run through Playwright."""


def step_of(page):
    return int(page.text_content("#headline .count").split()[1])


def press(page, *keys):
    """The number of the step that is shown after each key."""
    numbers = []
    for key in keys:
        page.keyboard.press(key)
        numbers.append(step_of(page))
    return numbers


def texts(page, selector):
    return page.locator(selector).all_text_contents()
