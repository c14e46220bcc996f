extends: step3p5
